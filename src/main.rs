#[global_allocator]
static ALLOCATOR: linktally::CountingAllocator = linktally::CountingAllocator;

fn main() -> std::process::ExitCode {
    linktally::main()
}
