cmake_minimum_required(VERSION 3.18)
project(host LANGUAGES C)

find_package(kipup REQUIRED)

add_executable(host main.c)
target_link_libraries(host PRIVATE kipup::lua)
