extern "C" __global__ void step(int amount, int* counts) { counts[(blockIdx.x * blockDim.x) + threadIdx.x] += amount; }
