//! `edgedoom mcp` on maps that are built for the purpose. python/tests has the tools' arguments and whole levels.

mod maps;
mod secrecy;
mod senses;
mod session;
mod travel;
