fn main() -> std::process::ExitCode {
    edgedoom::cli::main()
}
