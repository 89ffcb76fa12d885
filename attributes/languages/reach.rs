//! What kernels that are written in Rust use. Include it as `#[macro_use] mod reach;`.
#![allow(dead_code, unused_macros)]

unsafe extern "C" {
    #[link_name = "reach_builtin_global_id"]
    pub safe fn global_id(dimension: u32) -> usize;
    #[link_name = "reach_builtin_local_id"]
    pub safe fn local_id(dimension: u32) -> usize;
    #[link_name = "reach_builtin_group_id"]
    pub safe fn group_id(dimension: u32) -> usize;
    #[link_name = "reach_builtin_global_size"]
    pub safe fn global_size(dimension: u32) -> usize;
    #[link_name = "reach_builtin_local_size"]
    pub safe fn local_size(dimension: u32) -> usize;
    #[link_name = "reach_builtin_barrier"]
    pub safe fn barrier();
    #[link_name = "reach_builtin_launch_local"]
    pub safe fn launch_local() -> *mut u8;
    #[link_name = "reach_builtin_launch_local_bytes"]
    pub safe fn launch_local_bytes() -> usize;
    #[doc(hidden)]
    pub safe fn reach_builtin_local(key: *const u8, size: usize, alignment: usize) -> *mut u8;
}

/// A `*mut T` to an uninitialised object that the items of a group share. Each use has its own.
macro_rules! local {
    ($type:ty) => {{
        static mut KEY: u8 = 0;
        $crate::reach::reach_builtin_local(&raw const KEY, const { size_of::<$type>() }, const { align_of::<$type>() })
            .cast::<$type>()
    }};
}
