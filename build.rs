//! Gives the worker a stack that holds the most deeply nested predicate. WebAssembly's default is 1 MiB.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|target| target == "wasm32") {
        println!("cargo::rustc-link-arg-bin=worker=-zstack-size={}", 16 << 20);
    }
}
