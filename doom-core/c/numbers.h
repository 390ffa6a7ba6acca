// Small sums that the simulation and the renderer share.

#ifndef NUMBERS_H
#define NUMBERS_H

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }
static inline int clamp(int value, int least, int most) { return min(max(value, least), most); }
// Unlike abs, defined for the lowest integer.
static inline int magnitude(int value) { return value < 0 ? -value : value; }

#endif
