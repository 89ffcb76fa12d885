// The names by which the stages, the device library and <reach/builtins.h> find each other in IR.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace reach::names {

using llvm::StringLiteral;

// Builtins. Those from LocalId to GlobalId remain in portable IR, for each target to lower.
constexpr StringLiteral BuiltinPrefix = "reach_builtin_";
constexpr StringLiteral LocalId = "reach_builtin_local_id";
constexpr StringLiteral GroupId = "reach_builtin_group_id";
constexpr StringLiteral Barrier = "reach_builtin_barrier";
constexpr StringLiteral SubgroupSize = "reach_builtin_subgroup_size";
constexpr StringLiteral SubgroupLane = "reach_builtin_subgroup_lane";
constexpr StringLiteral SubgroupId = "reach_builtin_subgroup_id";
constexpr StringLiteral Shuffle = "reach_builtin_shuffle";
constexpr StringLiteral Ballot = "reach_builtin_ballot";
constexpr StringLiteral AssumeGlobal = "reach_builtin_assume_global";
constexpr StringLiteral AssumeLocal = "reach_builtin_assume_local";
constexpr StringLiteral CurrentTarget = "reach_builtin_target";
constexpr StringLiteral HeapShard = "reach_builtin_heap_shard";
constexpr StringLiteral GlobalId = "reach_builtin_global_id";
constexpr StringLiteral GlobalSize = "reach_builtin_global_size";
constexpr StringLiteral LocalSize = "reach_builtin_local_size";
constexpr StringLiteral Local = "reach_builtin_local";
constexpr StringLiteral LaunchLocal = "reach_builtin_launch_local";
constexpr StringLiteral LaunchLocalBytes = "reach_builtin_launch_local_bytes";
constexpr StringLiteral CallFunction = "reach_builtin_call_function";
constexpr StringLiteral KernelRecord = "reach_builtin_kernel_record";

// Functions that the passes or the device library define; devicelib/Support.h declares those that it calls.
constexpr StringLiteral DevicePrefix = "reach_device_";
constexpr StringLiteral Site = "reach_device_site";
constexpr StringLiteral Fail = "reach_device_fail";
constexpr StringLiteral Initialising = "reach_device_initialising";

/// An undefined variable with this prefix has one zero-initialised copy for each item.
constexpr StringLiteral ItemPrefix = "reach_item_";
constexpr StringLiteral ItemData = "reach_item_data";
constexpr StringLiteral ItemFailure = "reach_item_failure";
constexpr StringLiteral ItemHeap = "reach_item_heap";
constexpr StringLiteral ItemOutput = "reach_item_output";

// Attributes that the Clang half puts on host functions and variables.
constexpr StringLiteral KernelAttribute = "reach-kernel";
constexpr StringLiteral HostOnlyAttribute = "reach-host";
constexpr StringLiteral DeviceAttribute = "reach-device";
constexpr StringLiteral SystemHeaderAttribute = "reach-system-header";
constexpr StringLiteral HeaderAttribute = "reach-header";
constexpr StringLiteral ConstantStaticAttribute = "reach-constant-static";

// Attributes of the thunk of a kernel that is left to the device link step.
constexpr StringLiteral SignatureAttribute = "reach-signature";
constexpr StringLiteral TargetsAttribute = "reach-targets";
constexpr StringLiteral LinkedRecordAttribute = "reach-linked-record";

// Attributes of declarations in device modules.
/// The address of a function or of a place in a vtable. It is compared, never followed.
constexpr StringLiteral AddressAttribute = "reach-address";
/// That address's offset from the host symbol that it names.
constexpr StringLiteral OffsetAttribute = "reach-offset";
/// A host variable, to be snapshotted.
constexpr StringLiteral SnapshotAttribute = "reach-snapshot";
constexpr StringLiteral LocalAttribute = "reach-local";

/// On a call to a function that only the host could have chosen, and which therefore need not be device code.
constexpr StringLiteral OptionalCallMetadata = "reach.optional";

constexpr StringLiteral LaunchLocalVariable = "reach_launch_local";
constexpr StringLiteral RecordSuffix = ".reach_kernel";
constexpr StringLiteral KernelSection = ".reach.kernels";
constexpr StringLiteral ExportSection = ".reach.ir";

} // namespace reach::names
