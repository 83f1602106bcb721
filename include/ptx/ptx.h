/* libptx: read, build, validate and render NVIDIA PTX. <ptx/base.h> gives the conventions. This is
 * every header but <ptx/typed.h>, which is large, and which only those who build code need. */
#ifndef PTX_PTX_H
#define PTX_PTX_H

#include <ptx/base.h>
#include <ptx/builder.h>
#include <ptx/compose.h>
#include <ptx/cpu.h>
#include <ptx/dataflow.h>
#include <ptx/diagnostic.h>
#include <ptx/edit.h>
#include <ptx/flow.h>
#include <ptx/inspect.h>
#include <ptx/isa.h>
#include <ptx/jit.h>
#include <ptx/link.h>
#include <ptx/lint.h>
#include <ptx/model.h>
#include <ptx/operand.h>
#include <ptx/print.h>
#include <ptx/read.h>
#include <ptx/render.h>
#include <ptx/tensor_map.h>
#include <ptx/validate.h>
#include <ptx/value.h>

#endif
