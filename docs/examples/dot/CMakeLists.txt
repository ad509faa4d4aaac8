cmake_minimum_required(VERSION 3.13)
project(dot C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(WARPSCHOOL REQUIRED IMPORTED_TARGET warpschool)

add_executable(dot dot.c)
target_link_libraries(dot PkgConfig::WARPSCHOOL)
