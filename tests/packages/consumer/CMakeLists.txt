# A user's project. tests/packages/run builds it against each package, outside the checkout.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(sdfbake 1.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE sdfbake::sdfbake)
