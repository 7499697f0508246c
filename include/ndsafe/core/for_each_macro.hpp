#pragma once

// Otherwise g++ follows each error in an argument with a note for every scan below, which comes to hundreds of lines.
#pragma GCC system_header

/// Expands to `apply(context, argument), ...` for up to 64 arguments, or to nothing for none.
#define NDSAFE_DETAIL_FOR_EACH(...) NDSAFE_DETAIL_JOIN(NDSAFE_DETAIL_COMMA, __VA_ARGS__)

/// The same without the commas.
#define NDSAFE_DETAIL_SEQUENCE(...) NDSAFE_DETAIL_JOIN(NDSAFE_DETAIL_NOTHING, __VA_ARGS__)

/// What follows the first comma in the expansion of its argument, if it has one.
#define NDSAFE_DETAIL_AFTER_COMMA(...) NDSAFE_DETAIL_ALL_BUT_FIRST(__VA_ARGS__)
#define NDSAFE_DETAIL_ALL_BUT_FIRST(first, ...) __VA_ARGS__

#define NDSAFE_DETAIL_COMMA() ,
#define NDSAFE_DETAIL_NOTHING()
#define NDSAFE_DETAIL_JOIN(separator, apply, context, ...)                                                             \
    __VA_OPT__(NDSAFE_DETAIL_RESCAN_64(NDSAFE_DETAIL_FOR_EACH_STEP(separator, apply, context, __VA_ARGS__)))

// A macro cannot name itself, so each step leaves the next one to be found by a later scan.
#define NDSAFE_DETAIL_FOR_EACH_STEP(separator, apply, context, first, ...)                                             \
    apply(context, first) __VA_OPT__(                                                                                  \
        separator() NDSAFE_DETAIL_FOR_EACH_AGAIN NDSAFE_DETAIL_PARENTHESES(separator, apply, context, __VA_ARGS__))
#define NDSAFE_DETAIL_FOR_EACH_AGAIN() NDSAFE_DETAIL_FOR_EACH_STEP
#define NDSAFE_DETAIL_PARENTHESES ()

#define NDSAFE_DETAIL_RESCAN_64(...)                                                                                   \
    NDSAFE_DETAIL_RESCAN_16(NDSAFE_DETAIL_RESCAN_16(NDSAFE_DETAIL_RESCAN_16(NDSAFE_DETAIL_RESCAN_16(__VA_ARGS__))))
#define NDSAFE_DETAIL_RESCAN_16(...)                                                                                   \
    NDSAFE_DETAIL_RESCAN_4(NDSAFE_DETAIL_RESCAN_4(NDSAFE_DETAIL_RESCAN_4(NDSAFE_DETAIL_RESCAN_4(__VA_ARGS__))))
#define NDSAFE_DETAIL_RESCAN_4(...) NDSAFE_DETAIL_RESCAN(NDSAFE_DETAIL_RESCAN(NDSAFE_DETAIL_RESCAN(__VA_ARGS__)))
#define NDSAFE_DETAIL_RESCAN(...) __VA_ARGS__
