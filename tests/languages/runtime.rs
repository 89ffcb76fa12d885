//! It calls a function that is in the compiled part of `core`.
#![no_std]

#[unsafe(no_mangle)]
pub unsafe extern "C" fn runtime(text: *const u8, size: usize, is_valid: *mut bool) {
    let bytes = unsafe { core::slice::from_raw_parts(text, size) };
    unsafe { *is_valid = core::str::from_utf8(bytes).is_ok() };
}
