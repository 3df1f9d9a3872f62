// Runs a kernel on every GPU, checks its result, and says which architecture's code ran.
#include <cstdio>

#include <cuda_runtime.h>

namespace
{

constexpr int COUNT = 256;

struct Result {
    int arch;
    int squares[COUNT];
};

__global__ void square(Result *result)
{
    const int i = static_cast<int>(threadIdx.x);
    result->squares[i] = i * i;
#ifdef __CUDA_ARCH__
    if (i == 0)
        result->arch = __CUDA_ARCH__ / 10;
#endif
}

cudaError_t launch(int device, Result *result)
{
    Result *on_device = nullptr;
    cudaError_t status = cudaSetDevice(device);
    if (status == cudaSuccess)
        status = cudaMalloc(&on_device, sizeof *on_device);
    if (status != cudaSuccess)
        return status;
    square<<<1, COUNT>>>(on_device);
    status = cudaGetLastError();
    if (status == cudaSuccess)
        status = cudaMemcpy(result, on_device, sizeof *result, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    return status;
}

bool run_on(int device)
{
    cudaDeviceProp gpu = {};
    Result result = {};
    cudaError_t status = cudaGetDeviceProperties(&gpu, device);
    if (status == cudaSuccess)
        status = launch(device, &result);
    std::printf("GPU %d, %s (%d.%d): ", device, gpu.name, gpu.major, gpu.minor);
    if (status != cudaSuccess) {
        std::printf("error %d, %s\n", static_cast<int>(status), cudaGetErrorString(status));
        return false;
    }
    bool right = true;
    for (int i = 0; i < COUNT; i++)
        right = right && result.squares[i] == i * i;
    std::printf("ran the code for architecture %d, with the %s result\n", result.arch,
                right ? "right" : "WRONG");
    return right;
}

} // namespace

int main()
{
#ifdef __CUDA_ARCH_LIST__
    const int built[] = {__CUDA_ARCH_LIST__};
    std::printf("Built for:");
    for (const int arch : built)
        std::printf(" %d", arch / 10);
    std::printf("\n");
#endif
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess || count == 0) {
        std::printf("No GPU can be used here, so the kernel was not launched (error %d, %s)\n",
                    static_cast<int>(status), cudaGetErrorString(status));
        return 0;
    }
    bool right = true;
    for (int device = 0; device < count; device++)
        right = run_on(device) && right;
    return right ? 0 : 1;
}
