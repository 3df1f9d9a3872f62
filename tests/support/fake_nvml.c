/* libnvidia-ml.so.1 or nvml.dll. FAKE_NVML says how it misbehaves: see fake_gpus.h. */
#include <stdio.h>
#include <stdlib.h>

#include "fake_gpus.h"

static struct fake_gpu gpus[FAKE_MOST_GPUS];
static int gpu_count;

/* NVIDIA's stub prints on standard output, so this does too. */
int nvmlInit_v2(void)
{
    (void)fputs("gpu\t9.9\tnoise from the library", stdout);
    (void)fflush(stdout);
    gpu_count = fake_gpus("FAKE_NVML_GPUS", gpus);
    return fake_start("FAKE_NVML");
}

int nvmlSystemGetDriverVersion(char *number, unsigned size)
{
    const char *chosen = getenv("FAKE_DRIVER_NUMBER");
    (void)snprintf(number, size, "%s", chosen ? chosen : "580.95.05");
    return 0;
}

int nvmlSystemGetCudaDriverVersion_v2(int *version)
{
    *version = fake_cuda_version();
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = (unsigned)gpu_count;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct fake_gpu **device)
{
    *device = &gpus[index];
    return gpus[index].major > 0 ? 0 : 15;
}

int nvmlDeviceGetCudaComputeCapability(const struct fake_gpu *device, int *major, int *minor)
{
    *major = device->major;
    *minor = device->minor;
    return 0;
}

int nvmlDeviceGetName(const struct fake_gpu *device, char *name, unsigned size)
{
    (void)snprintf(name, size, "%s", device->name);
    return 0;
}

int nvmlDeviceGetUUID(const struct fake_gpu *device, char *uuid, unsigned size)
{
    (void)snprintf(uuid, size, "GPU-%x0aa11bb-0000-0000-0000-000000000000",
                   (unsigned)(device - gpus));
    return 0;
}
