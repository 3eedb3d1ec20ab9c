//! Typed arrays that are borrowed on the way in and copied into V8's own memory on the way out.
//!
//! napi's arrays hand Rust's memory to JavaScript, which frees it only between turns of the event loop: a synchronous
//! loop over a kernel would grow without bound. These keep napi's names, from which it writes the TypeScript types.

use napi::{
    Result,
    bindgen_prelude::{self as js, FromNapiValue, ToNapiValue},
    check_status, sys,
};
use std::{ops::Deref, ptr};

/// The elements of an array that the TypeScript wrapper has made sure no other argument overlaps.
macro_rules! writable {
    ($array:ident) => {
        // SAFETY: the call is synchronous and the array is not aliased.
        unsafe { $array.as_mut() }
    };
}
pub(crate) use writable;

macro_rules! typed_array {
    ($name:ident, $element:ty, $kind:ident) => {
        pub enum $name {
            Given(js::$name),
            Made(Vec<$element>),
        }

        impl From<Vec<$element>> for $name {
            fn from(values: Vec<$element>) -> Self {
                Self::Made(values)
            }
        }

        impl Deref for $name {
            type Target = [$element];

            fn deref(&self) -> &[$element] {
                match self {
                    Self::Given(array) => array,
                    Self::Made(values) => values,
                }
            }
        }

        impl FromNapiValue for $name {
            unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> Result<Self> {
                // SAFETY: the caller's promise about `env` and `value` is passed on.
                unsafe { js::$name::from_napi_value(env, value) }.map(Self::Given)
            }
        }

        impl ToNapiValue for $name {
            unsafe fn to_napi_value(env: sys::napi_env, array: Self) -> Result<sys::napi_value> {
                // SAFETY: as above.
                unsafe { copy_out(env, &array, sys::TypedarrayType::$kind) }
            }
        }
    };
}

typed_array!(Float64Array, f64, float64_array);
typed_array!(Float32Array, f32, float32_array);
typed_array!(Uint32Array, u32, uint32_array);
typed_array!(Uint8Array, u8, uint8_array);

/// # Safety
/// `env` is the calling thread's, and `kind` is the typed array of `T`.
unsafe fn copy_out<T: Copy>(
    env: sys::napi_env,
    values: &[T],
    kind: sys::napi_typedarray_type,
) -> Result<sys::napi_value> {
    let (mut data, mut buffer, mut array) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
    // SAFETY: the new buffer has exactly the bytes of `values`, and nothing else refers to it yet.
    unsafe {
        check_status!(sys::napi_create_arraybuffer(env, size_of_val(values), &mut data, &mut buffer))?;
        if !values.is_empty() {
            ptr::copy_nonoverlapping(values.as_ptr().cast::<u8>(), data.cast(), size_of_val(values));
        }
        check_status!(sys::napi_create_typedarray(env, kind, values.len(), buffer, 0, &mut array))?;
    }
    Ok(array)
}
