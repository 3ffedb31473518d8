// Tiles: matrices that a whole cube holds, in namespace cubex::tiles.
#pragma once
#include <cubex/lang.hpp>
#include <cubex/tiles/memory.hpp>
#include <cubex/tiles/schedule.hpp>
#include <cubex/tiles/shapes.hpp>
#include <cubex/tiles/values.hpp>
