//! Tells the linker that Node.js provides the N-API's symbols.

fn main() {
    napi_build::setup();
}
