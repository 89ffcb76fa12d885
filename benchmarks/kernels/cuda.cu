#include "dialect.h"
#include "kernels.cl"
