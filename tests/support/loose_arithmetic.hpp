#pragma once

// Brackets code whose very purpose is the implicit conversions and odd expressions that compilers warn of.
#define LOOSE_ARITHMETIC_BEGIN                                                                                         \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"")                                  \
        _Pragma("GCC diagnostic ignored \"-Wfloat-conversion\"")                                                       \
            _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")                                                    \
                _Pragma("GCC diagnostic ignored \"-Wsign-compare\"")                                                   \
                    _Pragma("GCC diagnostic ignored \"-Wmissing-braces\"")                                             \
                        _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                             \
                            _Pragma("GCC diagnostic ignored \"-Wparentheses\"")
#define LOOSE_ARITHMETIC_END _Pragma("GCC diagnostic pop")
