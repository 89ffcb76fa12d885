! What kernels that are written in Fortran use. It has interfaces only. Ids and dimensions count from 0.
module reach_kernel
  use, intrinsic :: iso_c_binding, only: c_int, c_ptr, c_size_t
  implicit none
  private :: c_int, c_ptr, c_size_t, along

  abstract interface
    pure integer(c_size_t) function along(dimension) bind(c)
      import
      integer(c_int), value :: dimension
    end function
  end interface
  procedure(along), bind(c, name="reach_builtin_global_id") :: reach_global_id
  procedure(along), bind(c, name="reach_builtin_local_id") :: reach_local_id
  procedure(along), bind(c, name="reach_builtin_group_id") :: reach_group_id
  procedure(along), bind(c, name="reach_builtin_global_size") :: reach_global_size
  procedure(along), bind(c, name="reach_builtin_local_size") :: reach_local_size

  interface
    subroutine reach_barrier() bind(c, name="reach_builtin_barrier")
    end subroutine

    ! Uninitialised memory that the items of a group share. `key` is a saved variable, which names it, and the other
    ! arguments are constants.
    type(c_ptr) function reach_local(key, bytes, alignment) bind(c, name="reach_builtin_local")
      import
      type(*) :: key
      integer(c_size_t), value :: bytes, alignment
    end function

    type(c_ptr) function reach_launch_local() bind(c, name="reach_builtin_launch_local")
      import
    end function

    pure integer(c_size_t) function reach_launch_local_bytes() bind(c, name="reach_builtin_launch_local_bytes")
      import
    end function
  end interface
end module
