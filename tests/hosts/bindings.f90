! bindings MODULE SOURCE: tests the Fortran module on the default device, with kernels.cpp compiled and as source.
program bindings
  use, intrinsic :: iso_c_binding
  use reach
  implicit none

  type(reach_queue) :: q
  type(reach_module) :: kernels
  type(reach_error) :: error
  character(4096) :: module_path, source_path

  call get_command_argument(1, module_path)
  call get_command_argument(2, source_path)
  call q%create()
  call kernels%load(q, module_path)
  call arrays_and_graphs()
  call grids_and_scalars()
  call host_functions()
  call errors()
  if (source_path /= "") call compiling()
  call kernels%destroy()
  print "(2a)", "passed on ", q%device()
  call q%destroy()

contains

  subroutine expect(is_true, what)
    logical, intent(in) :: is_true
    character(*), intent(in) :: what
    if (.not. is_true) error stop "failed: "//what
  end subroutine

  subroutine expect_error(status, part)
    integer, intent(in) :: status
    character(*), intent(in) :: part
    call expect(error%status == status, "the status of '"//part//"'")
    call expect(index(error%message, part) /= 0, "'"//part//"' in '"//error%message//"'")
  end subroutine

  elemental logical function same(a, b)
    real(8), intent(in) :: a, b
    same = transfer(a, 0_8) == transfer(b, 0_8)
  end function

  type(reach_kernel) function kernel(name)
    character(*), intent(in) :: name
    call kernels%find_kernel(name, kernel)
  end function

  subroutine arrays_and_graphs()
    type(reach_buffer) :: x, y, z
    type(reach_graph) :: step
    real :: values(6), got(6)
    values = [1, 2, 3, 4, 5, 6]
    call x%create(q, 3, 0.0)
    call y%create(q, 3_8, 100.0)
    call z%create(q, 3, 0.0)
    call q%write(x, values(::2))
    call q%launch(kernel("saxpy"), y%size(), [reach_arg(2.0), reach_arg(x), reach_arg(y)])
    got = -1
    call q%read(y, got(6:1:-2))
    call expect(all(nint(got) == [-1, 110, -1, 106, -1, 102]), "sections of arrays")

    call q%begin_graph()
    call q%launch(kernel("saxpy"), 3, [reach_arg(1.0), reach_arg(x), reach_arg(y)])
    call q%copy(z, y)
    call q%end_graph(step)
    call q%replay(step)
    call q%replay(step)
    call q%read(z, got(:3))
    call expect(all(nint(got(:3)) == [104, 112, 120]), "a graph")
    call step%destroy()
    call x%destroy()
    call y%destroy()
    call z%destroy()
  end subroutine

  subroutine grids_and_scalars()
    type, bind(c) :: interval
      real(c_double) :: low, high
    end type
    type(interval), target :: span
    type(reach_buffer) :: out
    real(8) :: cells(4, 2), seen(7)
    complex(8) :: turned(2)
    call out%create(q, size(cells), 0d0)
    call q%launch(kernel("number_cells"), reach_grid(items=[4, 2, 1], group=[2, 1, 1]), [reach_arg(out)])
    call q%read(out, cells)
    call expect(all(nint(cells(:, 2)) == [210, 211, 212, 213]), "the first index is dimension 0")

    span = interval(1.5d0, 2.5d0)
    call out%create(q, 7, 0d0)
    call q%launch(kernel("scalars"), 1, [reach_arg(-7_1), reach_arg(5), reach_arg(-2_8**40), reach_arg(1/3d0), &
                                         reach_arg(.true.), reach_record(c_loc(span), c_sizeof(span)), reach_arg(out)])
    call q%read(out, seen)
    call expect(all(same(seen, [-7d0, 5d0, -2d0**40, 1/3d0, 1d0, 1.5d0, 2.5d0])), "scalars")

    call out%create(q, 2, (1d0, 2d0))
    call q%launch(kernel("turn"), 2, [reach_arg((0.0, 1.0)), reach_arg(out)])
    call q%read(out, turned)
    call expect(all(same(real(turned), -2d0) .and. same(aimag(turned), 1d0)), "complex numbers")
    call out%destroy()
  end subroutine

  subroutine host_functions()
    type(reach_host_function) :: mean, is_odd
    real(8), target :: values(2)
    real(8) :: answer
    integer(8) :: wrong
    logical :: odd
    values = [1, 4]
    call kernels%find_host_function("mean", mean)
    call mean%call([reach_pointer(c_loc(values)), reach_arg(2)], answer)
    call expect(same(answer, 2.5d0), "a real result")
    call mean%call([reach_pointer(c_loc(values)), reach_arg(0)], answer, error)
    call expect_error(reach_runtime_error, "no values")
    call mean%call([reach_pointer(c_loc(values)), reach_arg(2)], wrong, error)
    call expect_error(reach_runtime_error, "double mean(")
    call kernels%find_host_function("is_odd", is_odd)
    call is_odd%call([reach_arg(3_8)], odd)
    call expect(odd, "a logical result")
  end subroutine

  subroutine errors()
    type(reach_queue) :: missing
    type(reach_kernel) :: absent
    type(reach_buffer) :: doubles
    real :: singles(2)
    real(8) :: three(3)
    call missing%create("cuda:99", error)
    call expect_error(reach_runtime_error, "'cuda:99' is unavailable")
    call kernels%find_kernel("absent", absent, error)
    call expect_error(reach_runtime_error, "absent")
    call q%read(doubles, three, error)
    call expect_error(reach_runtime_error, "has not been created")
    call doubles%create(q, 2, 0d0)
    call q%read(doubles, singles, error)
    call expect_error(reach_runtime_error, "different types")
    call q%read(doubles, three, error)
    call expect_error(reach_runtime_error, "between 3 elements and a buffer of 2")
    call q%launch(kernel("saxpy"), 2, [reach_arg(1.0), reach_arg(doubles), reach_arg(doubles)], error)
    call expect_error(reach_runtime_error, "saxpy(float a, const float *x, float *y)")
    call q%launch(kernel("fail_at"), -1, [reach_arg(1)], error)
    call expect_error(reach_runtime_error, "negative")
    call q%launch(kernel("fail_at"), 4, [reach_arg(1)])
    call q%wait(error)
    call expect_error(reach_kernel_error, "too far")
    call q%wait(error)
    call expect(error%status == reach_ok, "an error is cleared by the next call")
    call doubles%destroy()
  end subroutine

  subroutine compiling()
    type(reach_options) :: options
    type(reach_module) :: made
    type(reach_kernel) :: store
    type(reach_buffer) :: out
    character(20) :: padded_name
    real(8) :: seen(4)
    padded_name = "THIRD"
    call options%define(padded_name, 1/3d0)
    call options%define("SINGLE", 0.1)
    call options%define("REAL", "double")
    call options%define("WORDS", "sizeof(unsigned long long) + 1")
    call options%define("FLAG", .true.)
    call made%compile(q, "[[reach::kernel]] void store(REAL* to) {"//new_line("a")// &
                      "to[0] = THIRD; to[1] = SINGLE; to[2] = WORDS; to[3] = FLAG; }", options)
    call made%find_kernel("store", store)
    call out%create(q, 4, 0d0)
    call q%launch(store, 1, [reach_arg(out)])
    call q%read(out, seen)
    call expect(all(same(seen, [1/3d0, real(0.1, 8), 9d0, 1d0])), "exact defines and whole strings")
    call made%compile(q, "int x = undeclared;", error=error)
    call expect_error(reach_compile_error, "undeclared identifier")
    call made%compile_file(q, source_path)
    call made%find_kernel("saxpy", store)
    call made%destroy()
    call options%destroy()
    call out%destroy()
  end subroutine

end program
