// The kernel language, in namespace cubex::lang.
#pragma once
#include <cubex/lang/bits.hpp>
#include <cubex/lang/collectives.hpp>
#include <cubex/lang/debug.hpp>
#include <cubex/lang/exports.hpp>
#include <cubex/lang/hopper.hpp>
#include <cubex/lang/lines.hpp>
#include <cubex/lang/map.hpp>
#include <cubex/lang/names.hpp>
#include <cubex/lang/positions.hpp>
#include <cubex/lang/sized.hpp>
#include <cubex/lang/steps.hpp>
#include <cubex/lang/structs.hpp>
#include <cubex/lang/together.hpp>
