#include "api/boundary.hpp"

using namespace reach;
using namespace reach::api;

reach_status reach_device_native(reach_device* device, reach_native_device* native) {
  return guarded([&] { required(native, "result") = unwrap(device).backend().native(); });
}

reach_status reach_device_adopt(reach_device* device, void* context, reach_device** adopted) {
  return guarded([&] {
    reach_device*& result = required(adopted, "result");
    if (context == nullptr)
      core::fail("the context is null");
    result = wrap(unwrap(device).in_context(context));
  });
}

reach_status reach_device_wait(reach_device* device) {
  return guarded([&] {
    unwrap(device).backend().synchronize();
    unwrap(device).pool().synchronize();
  });
}

reach_status reach_queue_native(reach_queue* queue, void** stream) {
  return guarded([&] { required(stream, "result") = required(queue, "queue").share_stream(); });
}

reach_status reach_queue_adopt(reach_device* device, void* stream, reach_queue** queue) {
  return guarded([&] {
    reach_queue*& result = required(queue, "result");
    auto made = std::make_unique<reach_queue>(unwrap(device), unwrap(device).backend().adopt_stream(stream));
    made->share_stream();
    result = made.release();
  });
}

reach_status reach_native_wait_for(void* stream, reach_event* event) {
  return guarded([&] { required(event, "event").owner->backend().adopt_stream(stream)->wait_for(*event->marker); });
}
