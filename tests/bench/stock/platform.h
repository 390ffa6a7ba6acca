// The stock engine with no screen, keyboard or clock.
#pragma once

#include <stdio.h>

// Starts the engine with its own command line, and runs no tic. The engine's chatter is dropped; the
// returned stream is standard output.
FILE *stock_start(int argc, char **argv);

// Runs one tic and draws it, as far as the indexed buffer.
void stock_tic(void);
