/* libptx: read, build, validate and render NVIDIA PTX. <ptx/base.h> gives the conventions. */
#ifndef PTX_PTX_H
#define PTX_PTX_H

#include <ptx/base.h>
#include <ptx/diagnostic.h>
#include <ptx/isa.h>
#include <ptx/model.h>
#include <ptx/operand.h>
#include <ptx/print.h>
#include <ptx/read.h>
#include <ptx/render.h>
#include <ptx/validate.h>

#endif
