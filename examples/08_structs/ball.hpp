#pragma once
#include <boost/hana/define_struct.hpp>

struct Ball {
    BOOST_HANA_DEFINE_STRUCT(Ball, (float, height), (float, speed));
};
