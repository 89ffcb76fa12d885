//! More of the language, with the interface of examples/languages. The sums are right only if all of it works.
#![no_std]

#[path = "../../attributes/languages/reach.rs"]
mod reach;

trait Term {
    fn of(&self, x: i32) -> i32;
}
struct Square;
struct Constant(i32);
impl Term for Square {
    fn of(&self, x: i32) -> i32 {
        x.pow(2)
    }
}
impl Term for Constant {
    fn of(&self, _: i32) -> i32 {
        self.0
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn everyday(values: *const i32, count: usize, sums: *mut i32) {
    assert!(count % 2 == 0, "an odd count");
    if reach::local_id(0) != 0 {
        return;
    }
    let values = unsafe { core::slice::from_raw_parts(values, count) };
    let mut own: [i32; 512] = values.chunks(512).nth(reach::group_id(0)).unwrap().try_into().unwrap();
    own.sort_unstable_by_key(|x| x.abs());
    assert_eq!(own.windows(2).filter(|pair| pair[0].abs() > pair[1].abs()).count(), 0);
    let terms: [&dyn Term; 2] = [&Constant(0), &Square];
    unsafe { *sums.add(reach::group_id(0)) = own.iter().map(|&x| terms[x as usize & 1].of(x)).sum() };
}
