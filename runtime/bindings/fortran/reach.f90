! Compiles, loads and launches Reach's kernels from Fortran 2018.
!
! Assignment copies a handle and not its object, so call `destroy` once for each `create`, `load` or `compile`.
module reach
  use reach_c
  implicit none
  private
  public :: reach_error, reach_ok, reach_runtime_error, reach_compile_error, reach_kernel_error
  public :: reach_argument, reach_arg, reach_pointer, reach_record, reach_grid

  type, public :: reach_queue
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => queue_create, destroy => queue_destroy, device => queue_device, wait => queue_wait
    procedure :: copy => queue_copy, begin_graph, end_graph, replay
    generic :: launch => launch_32, launch_64, launch_grid
    generic :: write => write_i1, write_i4, write_i8, write_r4, write_r8, write_c4, write_c8
    generic :: read => read_i1, read_i4, read_i8, read_r4, read_r8, read_c4, read_c8
    procedure, private :: launch_32, launch_64, launch_grid
    procedure, private :: write_i1, write_i4, write_i8, write_r4, write_r8, write_c4, write_c8
    procedure, private :: read_i1, read_i4, read_i8, read_r4, read_r8, read_c4, read_c8
  end type

  type, public :: reach_buffer
    type(c_ptr) :: handle = c_null_ptr
    type(reach_argument), private :: argument
    integer(c_int64_t), private :: count = 0
  contains
    generic :: create => buffer_create_32, buffer_create_64
    procedure :: destroy => buffer_destroy, size => buffer_size
    procedure, private :: buffer_create_32, buffer_create_64
  end type

  type, public :: reach_options
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: define, add_include_path, add_flag, add_entry, destroy => options_destroy
  end type

  type, public :: reach_module
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: load, compile, compile_file, find_kernel, find_host_function, destroy => module_destroy
  end type

  !> It belongs to its module.
  type, public :: reach_kernel
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> It belongs to its module.
  type, public :: reach_host_function
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: call => call_host_function
  end type

  type, public :: reach_graph
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: destroy => graph_destroy
  end type

contains

  ! ---- Arguments ----

  !> A number, a logical, or the address of a buffer's elements. complex(8) goes through reach_record.
  pure type(reach_argument) function reach_arg(scalar)
    class(*), intent(in) :: scalar
    integer(c_int64_t) :: words(2)
    select type (scalar)
    type is (reach_buffer)
      reach_arg = scalar%argument
    class default
      call describe(scalar, reach_arg%type, words)
      reach_arg%address = c_null_ptr
      reach_arg%bytes = words(1)
    end select
  end function

  type(reach_argument) function reach_pointer(address)
    type(c_ptr), intent(in) :: address
    reach_pointer = reach_argument(c_type(kind_pointer, 8), c_null_ptr, transfer(address, 0_c_int64_t))
  end function

  !> A bind(c) structure by value, as reach_record(c_loc(x), c_sizeof(x)).
  type(reach_argument) function reach_record(address, bytes)
    type(c_ptr), intent(in) :: address
    integer(c_size_t), intent(in) :: bytes
    reach_record = reach_argument(c_type(kind_record, int(bytes, c_int32_t)), address, 0)
  end function

  ! ---- Queues ----

  !> On a device such as "host" or "cuda:1"; by default on what REACH_DEVICE names, else the best.
  subroutine queue_create(self, device, error)
    class(reach_queue), intent(inout) :: self
    character(*), intent(in), optional :: device
    type(reach_error), intent(out), optional :: error
    character(:, c_char), allocatable, target :: id
    type(c_ptr) :: name, found
    integer(c_int) :: status
    call self%destroy()
    name = c_null_ptr
    if (present(device)) then
      id = to_c(device)
      name = c_loc(id)
    end if
    status = c_device_find(name, found)
    if (status == reach_ok) status = c_queue_create(found, self%handle)
    call check(status, error)
  end subroutine

  subroutine queue_destroy(self)
    class(reach_queue), intent(inout) :: self
    call c_queue_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  !> The device's id; empty before `create`.
  function queue_device(self) result(id)
    class(reach_queue), intent(in) :: self
    character(:), allocatable :: id
    type(c_ptr), pointer :: first_field
    id = ""
    if (.not. c_associated(self%handle)) return
    call c_f_pointer(c_device_describe(c_queue_device(self%handle)), first_field)
    id = from_c(first_field)
  end function

  subroutine queue_wait(self, error)
    class(reach_queue), intent(in) :: self
    type(reach_error), intent(out), optional :: error
    call check(c_queue_wait(self%handle), error)
  end subroutine

  subroutine launch_grid(self, kernel, grid, arguments, error)
    class(reach_queue), intent(in) :: self
    type(reach_kernel), intent(in) :: kernel
    type(reach_grid), intent(in) :: grid
    type(reach_argument), intent(in), contiguous :: arguments(:)
    type(reach_error), intent(out), optional :: error
    integer(c_int) :: status
    if (iany(grid%items) < 0 .or. iany(grid%group) < 0 .or. grid%local_bytes < 0) then
      call fail("the sizes of a launch cannot be negative", error)
      return
    end if
    status = c_launch(self%handle, kernel%handle, grid, arguments, size(arguments, kind=c_size_t))
    if (status /= reach_ok) call check(status, error)
  end subroutine

  subroutine launch_64(self, kernel, items, arguments, error)
    class(reach_queue), intent(in) :: self
    type(reach_kernel), intent(in) :: kernel
    integer(c_int64_t), intent(in) :: items
    type(reach_argument), intent(in), contiguous :: arguments(:)
    type(reach_error), intent(out), optional :: error
    type(reach_grid) :: grid
    grid%items(1) = items
    call launch_grid(self, kernel, grid, arguments, error)
  end subroutine

  subroutine launch_32(self, kernel, items, arguments, error)
    class(reach_queue), intent(in) :: self
    type(reach_kernel), intent(in) :: kernel
    integer(c_int32_t), intent(in) :: items
    type(reach_argument), intent(in), contiguous :: arguments(:)
    type(reach_error), intent(out), optional :: error
    type(reach_grid) :: grid
    grid%items(1) = items
    call launch_grid(self, kernel, grid, arguments, error)
  end subroutine

  ! ---- Graphs ----

  subroutine begin_graph(self, error)
    class(reach_queue), intent(in) :: self
    type(reach_error), intent(out), optional :: error
    call check(c_graph_begin(self%handle), error)
  end subroutine

  subroutine end_graph(self, graph, error)
    class(reach_queue), intent(in) :: self
    type(reach_graph), intent(inout) :: graph
    type(reach_error), intent(out), optional :: error
    call graph%destroy()
    call check(c_graph_end(self%handle, graph%handle), error)
  end subroutine

  subroutine replay(self, graph, error)
    class(reach_queue), intent(in) :: self
    type(reach_graph), intent(in) :: graph
    type(reach_error), intent(out), optional :: error
    call check(c_replay(self%handle, graph%handle), error)
  end subroutine

  subroutine graph_destroy(self)
    class(reach_graph), intent(inout) :: self
    call c_graph_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  ! ---- Buffers ----

  !> `count` copies of `element`, whose type becomes the buffer's.
  subroutine buffer_create_64(self, queue, count, element, error)
    class(reach_buffer), intent(inout) :: self
    type(reach_queue), intent(in) :: queue
    integer(c_int64_t), intent(in) :: count
    class(*), intent(in) :: element
    type(reach_error), intent(out), optional :: error
    integer(c_int), parameter :: device_memory = 0
    type(c_type) :: found
    integer(c_int64_t) :: words(2)
    call self%destroy()
    call describe(element, found, words)
    if (found%kind == kind_none .or. count < 0) then
      call fail("a buffer needs a count that is not negative, and an element that is a number or a logical", error)
      return
    end if
    call check(c_buffer_create(queue%handle, words, int(found%size, c_size_t), count, device_memory, self%handle), error)
    if (.not. c_associated(self%handle)) return
    self%count = count
    self%argument = reach_pointer(c_buffer_data(self%handle))
    self%argument%type = c_type(kind_pointer, 8, found%kind, found%size)
  end subroutine

  subroutine buffer_create_32(self, queue, count, element, error)
    class(reach_buffer), intent(inout) :: self
    type(reach_queue), intent(in) :: queue
    integer(c_int32_t), intent(in) :: count
    class(*), intent(in) :: element
    type(reach_error), intent(out), optional :: error
    call buffer_create_64(self, queue, int(count, c_int64_t), element, error)
  end subroutine

  subroutine buffer_destroy(self)
    class(reach_buffer), intent(inout) :: self
    call c_buffer_destroy(self%handle)
    self%handle = c_null_ptr
    self%argument = reach_argument()
    self%count = 0
  end subroutine

  integer(c_int64_t) function buffer_size(self)
    class(reach_buffer), intent(in) :: self
    buffer_size = self%count
  end function

  !> Copies a whole buffer's worth, if the other end has the buffer's type and size.
  subroutine copy_checked(queue, buffer, destination, source, kind, bytes, count, error)
    class(reach_queue), intent(in) :: queue
    type(reach_buffer), intent(in) :: buffer
    type(c_ptr), intent(in) :: destination, source
    integer(c_int32_t), intent(in) :: kind, bytes
    integer(c_int64_t), intent(in) :: count
    type(reach_error), intent(out), optional :: error
    character(100) :: message
    if (.not. c_associated(buffer%handle)) then
      call fail("the buffer has not been created", error)
    else if (kind /= buffer%argument%type%target_kind .or. bytes /= buffer%argument%type%target_size) then
      call fail("cannot copy between elements of different types", error)
    else if (count /= buffer%count) then
      write (message, "(a, i0, a, i0)") "cannot copy between ", count, " elements and a buffer of ", buffer%count
      call fail(trim(message), error)
    else
      call check(c_copy(queue%handle, destination, source, count*bytes), error)
    end if
  end subroutine

  subroutine queue_copy(self, destination, source, error)
    class(reach_queue), intent(in) :: self
    type(reach_buffer), intent(in) :: destination, source
    type(reach_error), intent(out), optional :: error
    call copy_checked(self, destination, c_buffer_data(destination%handle), c_buffer_data(source%handle), &
                      source%argument%type%target_kind, source%argument%type%target_size, source%count, error)
  end subroutine

  subroutine write_any(queue, buffer, values, kind, bytes, count, error)
    class(reach_queue), intent(in) :: queue
    type(reach_buffer), intent(in) :: buffer
    type(c_ptr), intent(in) :: values
    integer(c_int32_t), intent(in) :: kind, bytes
    integer(c_int64_t), intent(in) :: count
    type(reach_error), intent(out), optional :: error
    call copy_checked(queue, buffer, c_buffer_data(buffer%handle), values, kind, bytes, count, error)
  end subroutine

  !> It waits, so that a kernel's failure is reported with its results.
  subroutine read_any(queue, buffer, values, kind, bytes, count, error)
    class(reach_queue), intent(in) :: queue
    type(reach_buffer), intent(in) :: buffer
    type(c_ptr), intent(in) :: values
    integer(c_int32_t), intent(in) :: kind, bytes
    integer(c_int64_t), intent(in) :: count
    type(reach_error), intent(out), optional :: error
    call copy_checked(queue, buffer, values, c_buffer_data(buffer%handle), kind, bytes, count, error)
    if (present(error)) then
      if (error%status /= reach_ok) return
    end if
    call queue%wait(error)
  end subroutine

  include "reach_arrays.inc"

  ! ---- Options ----

  !> Creates the object on first use.
  type(c_ptr) function opened(self)
    class(reach_options), intent(inout) :: self
    if (.not. c_associated(self%handle)) call check(c_options_create(c_null_ptr, self%handle))
    opened = self%handle
  end function

  !> A number keeps its type and every bit. A string is the macro's whole text.
  subroutine define(self, name, definition, error)
    class(reach_options), intent(inout) :: self
    character(*), intent(in) :: name
    class(*), intent(in) :: definition
    type(reach_error), intent(out), optional :: error
    select type (definition)
    type is (character(*))
      call check(c_define_text(opened(self), to_c(name), to_c(definition)), error)
    class default
      call check(c_define(opened(self), to_c(name), reach_arg(definition)), error)
    end select
  end subroutine

  subroutine add_include_path(self, path, error)
    class(reach_options), intent(inout) :: self
    character(*), intent(in) :: path
    type(reach_error), intent(out), optional :: error
    call check(c_add_include_path(opened(self), to_c(path)), error)
  end subroutine

  subroutine add_flag(self, flag, error)
    class(reach_options), intent(inout) :: self
    character(*), intent(in) :: flag
    type(reach_error), intent(out), optional :: error
    call check(c_add_flag(opened(self), to_c(flag)), error)
  end subroutine

  subroutine add_entry(self, name, error)
    class(reach_options), intent(inout) :: self
    character(*), intent(in) :: name
    type(reach_error), intent(out), optional :: error
    call check(c_add_entry(opened(self), to_c(name)), error)
  end subroutine

  subroutine options_destroy(self)
    class(reach_options), intent(inout) :: self
    call c_options_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  type(c_ptr) function handle_of(options)
    type(reach_options), intent(in), optional :: options
    handle_of = c_null_ptr
    if (present(options)) handle_of = options%handle
  end function

  ! ---- Modules ----

  subroutine load(self, queue, path, error)
    class(reach_module), intent(inout) :: self
    type(reach_queue), intent(in) :: queue
    character(*), intent(in) :: path
    type(reach_error), intent(out), optional :: error
    call self%destroy()
    call check(c_module_load(c_queue_device(queue%handle), to_c(path), self%handle), error)
  end subroutine

  subroutine compile(self, queue, source, options, error)
    class(reach_module), intent(inout) :: self
    type(reach_queue), intent(in) :: queue
    character(*), intent(in) :: source
    type(reach_options), intent(in), optional :: options
    type(reach_error), intent(out), optional :: error
    call self%destroy()
    call check(c_compile(c_queue_device(queue%handle), to_c(source), handle_of(options), self%handle), error)
  end subroutine

  subroutine compile_file(self, queue, path, options, error)
    class(reach_module), intent(inout) :: self
    type(reach_queue), intent(in) :: queue
    character(*), intent(in) :: path
    type(reach_options), intent(in), optional :: options
    type(reach_error), intent(out), optional :: error
    character(:, c_char), allocatable, target :: text
    call self%destroy()
    text = to_c(path)
    call check(c_compile_files(c_queue_device(queue%handle), [c_loc(text)], 1_c_size_t, handle_of(options), &
                               self%handle), error)
  end subroutine

  subroutine find_kernel(self, name, kernel, error)
    class(reach_module), intent(in) :: self
    character(*), intent(in) :: name
    type(reach_kernel), intent(out) :: kernel
    type(reach_error), intent(out), optional :: error
    call check(c_find_kernel(self%handle, to_c(name), kernel%handle), error)
  end subroutine

  subroutine find_host_function(self, name, found, error)
    class(reach_module), intent(in) :: self
    character(*), intent(in) :: name
    type(reach_host_function), intent(out) :: found
    type(reach_error), intent(out), optional :: error
    call check(c_find_host_function(self%handle, to_c(name), found%handle), error)
  end subroutine

  subroutine module_destroy(self)
    class(reach_module), intent(inout) :: self
    call c_module_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  !> `answer` must be given if the function has a result, and be of its type.
  subroutine call_host_function(self, arguments, answer, error)
    class(reach_host_function), intent(in) :: self
    type(reach_argument), intent(in), contiguous :: arguments(:)
    class(*), intent(inout), optional :: answer
    type(reach_error), intent(out), optional :: error
    type(c_signature), pointer :: signature
    integer(c_int64_t) :: words(2)
    integer(c_size_t) :: bytes
    integer(c_int) :: status
    bytes = 0
    if (present(answer) .and. c_associated(self%handle)) then
      call c_f_pointer(c_host_function_signature(self%handle), signature)
      if (.not. has_type(answer, signature%result)) then
        call fail("the answer is not of the type that "//from_c(signature%text)//" returns", error)
        return
      end if
      bytes = signature%result%size
    end if
    words = 0
    status = c_call(self%handle, arguments, size(arguments, kind=c_size_t), words, bytes)
    if (present(answer) .and. status == reach_ok) call restore(words, answer)
    call check(status, error)
  end subroutine

end module
