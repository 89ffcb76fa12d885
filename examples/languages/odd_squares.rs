//! Each group adds up the squares of the odd numbers among its values. docs/languages.md says how to build it.
#![no_std]

#[macro_use]
#[path = "../../attributes/languages/reach.rs"]
mod reach;

use core::slice;

const CHUNK: usize = 8;
const GROUP_ITEMS: usize = 64;

fn squares_of_odd(values: &[i32]) -> impl Iterator<Item = i32> {
    values.iter().filter(|x| *x % 2 != 0).map(|x| x * x)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sum_of_odd_squares(values: *const i32, count: usize) -> i32 {
    squares_of_odd(unsafe { slice::from_raw_parts(values, count) }).sum()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn odd_squares(values: *const i32, count: usize, sums: *mut i32) {
    let partial = local!([i32; GROUP_ITEMS]);
    let values = unsafe { slice::from_raw_parts(values, count) };
    let first = reach::global_id(0) * CHUNK;
    unsafe { (*partial)[reach::local_id(0)] = squares_of_odd(&values[first..first + CHUNK]).sum() };
    reach::barrier();
    if reach::local_id(0) == 0 {
        unsafe { *sums.add(reach::group_id(0)) = (*partial).iter().sum() };
    }
}
