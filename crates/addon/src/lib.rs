//! The N-API binding: converts, calls, returns. Every export is synchronous, so JavaScript cannot change an array
//! while Rust holds it, and has `catch_unwind`, so a panic becomes an exception.

mod arrays;
pub mod cube;
pub mod encode;
pub mod jpeg;
pub mod linalg;
pub mod linear;
pub mod memory;
pub mod neural;
pub mod resnet;
pub mod shap;
pub mod superpixels;
pub mod svm;
pub mod table;
pub mod trees;
pub mod vision;

use arrays::Float64Array;
use napi::Status;
use napi_derive::napi;
use sg_core::Rows;

/// Runs kernels, and marks their refusals as `InvalidArg`, which tells them from panics.
fn run<T>(kernels: impl FnOnce() -> sg_core::Result<T>) -> napi::Result<T> {
    kernels().map_err(|error| napi::Error::new(Status::InvalidArg, error.0))
}

#[napi(object, object_to_js = false)]
pub struct Matrix {
    pub data: Float64Array,
    pub cols: u32,
}

impl Matrix {
    fn view(&self) -> sg_core::Result<Rows<'_>> {
        Rows::new(&self.data, self.cols as usize)
    }
}

/// Lets a test prove that a panic does not end the process.
#[napi(catch_unwind)]
pub fn raise_panic(message: String) {
    std::panic::resume_unwind(Box::new(message));
}
