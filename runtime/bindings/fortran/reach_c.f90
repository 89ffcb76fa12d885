! The part of <reach/reach.h> that the module `reach` uses, and how Fortran's values, strings and errors cross it.
module reach_c
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: reach_ok = 0, reach_runtime_error = 1, reach_compile_error = 2, reach_kernel_error = 3
  integer(c_int32_t), parameter :: kind_none = 0, kind_signed = 1, kind_unsigned = 2, kind_real = 3, kind_bool = 4, &
                                   kind_pointer = 5, kind_record = 6

  !> A call that is given one reports its failure there. A call that is not stops the program with the message.
  type :: reach_error
    integer :: status = reach_ok
    character(:), allocatable :: message
  end type

  type, bind(c) :: c_type
    integer(c_int32_t) :: kind = kind_none, size = 0, target_kind = kind_none, target_size = 0
  end type

  type, bind(c) :: reach_argument
    type(c_type) :: type = c_type()
    type(c_ptr) :: address = c_null_ptr
    integer(c_int64_t) :: bytes = 0
  end type

  type, bind(c) :: reach_grid
    integer(c_int64_t) :: items(3) = 1, group(3) = 0, local_bytes = 0, specialized = 0
  end type

  type, bind(c) :: c_signature
    type(c_ptr) :: name, text, parameters
    integer(c_size_t) :: parameter_count
    type(c_ptr) :: result_name, result_type_name
    type(c_type) :: result
  end type

  ! Alike as many are, each is written out: gfortran 12 loses `value` from an abstract interface with bind(c).
  interface
    subroutine c_queue_destroy(object) bind(c, name="reach_queue_destroy")
      import
      type(c_ptr), value :: object
    end subroutine

    subroutine c_buffer_destroy(object) bind(c, name="reach_buffer_destroy")
      import
      type(c_ptr), value :: object
    end subroutine

    subroutine c_module_destroy(object) bind(c, name="reach_module_destroy")
      import
      type(c_ptr), value :: object
    end subroutine

    subroutine c_options_destroy(object) bind(c, name="reach_options_destroy")
      import
      type(c_ptr), value :: object
    end subroutine

    subroutine c_graph_destroy(object) bind(c, name="reach_graph_destroy")
      import
      type(c_ptr), value :: object
    end subroutine

    type(c_ptr) function c_queue_device(object) bind(c, name="reach_queue_device")
      import
      type(c_ptr), value :: object
    end function

    type(c_ptr) function c_device_describe(object) bind(c, name="reach_device_describe")
      import
      type(c_ptr), value :: object
    end function

    type(c_ptr) function c_buffer_data(object) bind(c, name="reach_buffer_data")
      import
      type(c_ptr), value :: object
    end function

    type(c_ptr) function c_host_function_signature(object) bind(c, name="reach_host_function_signature")
      import
      type(c_ptr), value :: object
    end function

    integer(c_int) function c_queue_wait(object) bind(c, name="reach_queue_wait")
      import
      type(c_ptr), value :: object
    end function

    integer(c_int) function c_graph_begin(object) bind(c, name="reach_graph_begin")
      import
      type(c_ptr), value :: object
    end function

    integer(c_int) function c_device_find(object, made) bind(c, name="reach_device_find")
      import
      type(c_ptr), value :: object
      type(c_ptr) :: made
    end function

    integer(c_int) function c_queue_create(object, made) bind(c, name="reach_queue_create")
      import
      type(c_ptr), value :: object
      type(c_ptr) :: made
    end function

    integer(c_int) function c_options_create(object, made) bind(c, name="reach_options_create")
      import
      type(c_ptr), value :: object
      type(c_ptr) :: made
    end function

    integer(c_int) function c_graph_end(object, made) bind(c, name="reach_graph_end")
      import
      type(c_ptr), value :: object
      type(c_ptr) :: made
    end function

    integer(c_int) function c_module_load(object, text, found) bind(c, name="reach_module_load")
      import
      type(c_ptr), value :: object
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr) :: found
    end function

    integer(c_int) function c_find_kernel(object, text, found) bind(c, name="reach_module_find_kernel")
      import
      type(c_ptr), value :: object
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr) :: found
    end function

    integer(c_int) function c_find_host_function(object, text, found) bind(c, name="reach_module_find_host_function")
      import
      type(c_ptr), value :: object
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr) :: found
    end function

    integer(c_int) function c_add_include_path(object, text) bind(c, name="reach_options_add_include_path")
      import
      type(c_ptr), value :: object
      character(kind=c_char), intent(in) :: text(*)
    end function

    integer(c_int) function c_add_flag(object, text) bind(c, name="reach_options_add_flag")
      import
      type(c_ptr), value :: object
      character(kind=c_char), intent(in) :: text(*)
    end function

    integer(c_int) function c_add_entry(object, text) bind(c, name="reach_options_add_entry")
      import
      type(c_ptr), value :: object
      character(kind=c_char), intent(in) :: text(*)
    end function

    type(c_ptr) function c_last_error() bind(c, name="reach_last_error")
      import
    end function

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function c_copy(queue, destination, source, bytes) bind(c, name="reach_queue_copy")
      import
      type(c_ptr), value :: queue, destination, source
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function c_replay(queue, graph) bind(c, name="reach_queue_replay")
      import
      type(c_ptr), value :: queue, graph
    end function

    integer(c_int) function c_buffer_create(queue, element, element_bytes, count, memory, buffer) &
      bind(c, name="reach_buffer_create_filled")
      import
      type(c_ptr), value :: queue
      integer(c_int64_t), intent(in) :: element(*)
      integer(c_size_t), value :: element_bytes, count
      integer(c_int), value :: memory
      type(c_ptr) :: buffer
    end function

    integer(c_int) function c_define(options, name, number) bind(c, name="reach_options_define")
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
      type(reach_argument), value :: number
    end function

    integer(c_int) function c_define_text(options, name, text) bind(c, name="reach_options_define_text")
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*), text(*)
    end function

    integer(c_int) function c_compile(device, source, options, made) bind(c, name="reach_module_compile")
      import
      type(c_ptr), value :: device, options
      character(kind=c_char), intent(in) :: source(*)
      type(c_ptr) :: made
    end function

    integer(c_int) function c_compile_files(device, paths, count, options, made) &
      bind(c, name="reach_module_compile_files")
      import
      type(c_ptr), value :: device, options
      type(c_ptr), intent(in) :: paths(*)
      integer(c_size_t), value :: count
      type(c_ptr) :: made
    end function

    integer(c_int) function c_launch(queue, kernel, grid, arguments, count) bind(c, name="reach_launch")
      import
      type(c_ptr), value :: queue, kernel
      type(reach_grid), intent(in) :: grid
      type(reach_argument), intent(in) :: arguments(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function c_call(callee, arguments, count, room, room_bytes) bind(c, name="reach_host_function_call")
      import
      type(c_ptr), value :: callee
      type(reach_argument), intent(in) :: arguments(*)
      integer(c_size_t), value :: count, room_bytes
      integer(c_int64_t) :: room(*)
    end function
  end interface

contains

  !> Without the blanks that pad Fortran's strings.
  function to_c(text)
    character(*), intent(in) :: text
    character(:, c_char), allocatable :: to_c
    if (index(text, c_null_char) /= 0) error stop "reach: text for Reach cannot contain a null character"
    to_c = trim(text)//c_null_char
  end function

  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: text)
    if (len(text) /= 0) text = transfer(letters, text)
  end function

  subroutine fail(message, error, status)
    character(*), intent(in) :: message
    type(reach_error), intent(out), optional :: error
    integer(c_int), intent(in), optional :: status
    if (.not. present(error)) error stop "reach: "//message
    error%message = message
    error%status = reach_runtime_error
    if (present(status)) error%status = status
  end subroutine

  subroutine check(status, error)
    integer(c_int), intent(in) :: status
    type(reach_error), intent(out), optional :: error
    if (status /= reach_ok) call fail(from_c(c_last_error()), error, status)
  end subroutine

  !> A scalar's type and bytes. The kind is kind_none for anything but a number or a logical.
  pure subroutine describe(scalar, found, words)
    class(*), intent(in) :: scalar
    type(c_type), intent(out) :: found
    integer(c_int64_t), intent(out) :: words(2)
    words = 0
    select type (scalar)
    type is (real(c_double))
      found = c_type(kind_real, 8)
      words(1) = transfer(scalar, words(1))
    type is (real(c_float))
      found = c_type(kind_real, 4)
      words(1) = transfer(scalar, 0_c_int32_t)
    type is (integer(c_int32_t))
      found = c_type(kind_signed, 4)
      words(1) = scalar
    type is (integer(c_int64_t))
      found = c_type(kind_signed, 8)
      words(1) = scalar
    type is (integer(c_int16_t))
      found = c_type(kind_signed, 2)
      words(1) = scalar
    type is (integer(c_int8_t))
      found = c_type(kind_signed, 1)
      words(1) = scalar
    type is (logical)
      found = c_type(kind_bool, 1)
      words(1) = merge(1, 0, scalar)
    type is (complex(c_float))
      found = c_type(kind_record, 8)
      words(1) = transfer(scalar, words(1))
    type is (complex(c_double))
      found = c_type(kind_record, 16)
      words = transfer(scalar, words)
    end select
  end subroutine

  !> The reverse of `describe`.
  subroutine restore(words, scalar)
    integer(c_int64_t), intent(in) :: words(2)
    class(*), intent(inout) :: scalar
    select type (scalar)
    type is (real(c_double))
      scalar = transfer(words, 0.0_c_double)
    type is (real(c_float))
      scalar = transfer(words, 0.0_c_float)
    type is (integer(c_int32_t))
      scalar = transfer(words, 0_c_int32_t)
    type is (integer(c_int64_t))
      scalar = words(1)
    type is (integer(c_int16_t))
      scalar = transfer(words, 0_c_int16_t)
    type is (integer(c_int8_t))
      scalar = transfer(words, 0_c_int8_t)
    type is (logical)
      scalar = transfer(words, 0_c_int8_t) /= 0
    type is (complex(c_float))
      scalar = transfer(words, (0.0_c_float, 0.0_c_float))
    type is (complex(c_double))
      scalar = transfer(words, (0.0_c_double, 0.0_c_double))
    end select
  end subroutine

  logical function has_type(scalar, wanted)
    class(*), intent(in) :: scalar
    type(c_type), intent(in) :: wanted
    type(c_type) :: found
    integer(c_int64_t) :: words(2)
    call describe(scalar, found, words)
    has_type = found%size == wanted%size .and. found%kind == merge(kind_signed, wanted%kind, wanted%kind == kind_unsigned)
  end function

end module
