//! Input past each limit of docs/limits.md is refused under a cap on memory and time. The runner's own limits
//! are in `serve::limits`. `make measure-limits` shows what the refusals took.

mod function;
mod game_data;
