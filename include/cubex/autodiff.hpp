// Automatic differentiation, in namespace cubex::autodiff.
#pragma once
#include <cubex/autodiff/derivatives.hpp>
#include <cubex/autodiff/marks.hpp>
#include <cubex/lang.hpp>
