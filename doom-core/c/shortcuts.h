// What speeds up R_PointInSubsector. Each map has its own.

extern const struct shortcuts_s *ed_shortcuts;

// For the map whose vertexes and nodes were just loaded.
void ed_bake_shortcuts(void);
