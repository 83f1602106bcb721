/* The environment variables by which `ptxtool exec` sets up the stand-in. */
#ifndef CUDA_DRIVER_SETTINGS_H
#define CUDA_DRIVER_SETTINGS_H

#define ARCH_VARIABLE "LIBPTX_ARCH"
#define JOBS_VARIABLE "LIBPTX_JOBS"
#define UNCHECKED_VARIABLE "LIBPTX_UNCHECKED"
#define DISABLE_VARIABLE "LIBPTX_DISABLE" /* Codes, with commas between. */
#define INSTRUCTIONS_VARIABLE "LIBPTX_MAX_INSTRUCTIONS"
#define STACK_VARIABLE "LIBPTX_STACK_BYTES"
#define HEAP_VARIABLE "LIBPTX_HEAP_BYTES"
#define COLOR_VARIABLE "LIBPTX_COLOR"
#define REPORT_VARIABLE "LIBPTX_REPORT"
#define FLAG_VARIABLE "LIBPTX_FLAG_FILE" /* It gains a byte for each launch that has errors. */

#endif
