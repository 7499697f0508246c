#pragma once

/// Expands to `apply(context, argument), ...` for up to 64 arguments, or to nothing for none.
#define NDSAFE_DETAIL_FOR_EACH(apply, context, ...)                                                                    \
    __VA_OPT__(NDSAFE_DETAIL_RESCAN_64(NDSAFE_DETAIL_FOR_EACH_STEP(apply, context, __VA_ARGS__)))

// A macro cannot name itself, so each step leaves the next one to be found by a later scan.
#define NDSAFE_DETAIL_FOR_EACH_STEP(apply, context, first, ...)                                                        \
    apply(context, first)                                                                                              \
        __VA_OPT__(, NDSAFE_DETAIL_FOR_EACH_AGAIN NDSAFE_DETAIL_PARENTHESES(apply, context, __VA_ARGS__))
#define NDSAFE_DETAIL_FOR_EACH_AGAIN() NDSAFE_DETAIL_FOR_EACH_STEP
#define NDSAFE_DETAIL_PARENTHESES ()

#define NDSAFE_DETAIL_RESCAN_64(...)                                                                                   \
    NDSAFE_DETAIL_RESCAN_16(NDSAFE_DETAIL_RESCAN_16(NDSAFE_DETAIL_RESCAN_16(NDSAFE_DETAIL_RESCAN_16(__VA_ARGS__))))
#define NDSAFE_DETAIL_RESCAN_16(...)                                                                                   \
    NDSAFE_DETAIL_RESCAN_4(NDSAFE_DETAIL_RESCAN_4(NDSAFE_DETAIL_RESCAN_4(NDSAFE_DETAIL_RESCAN_4(__VA_ARGS__))))
#define NDSAFE_DETAIL_RESCAN_4(...) NDSAFE_DETAIL_RESCAN(NDSAFE_DETAIL_RESCAN(NDSAFE_DETAIL_RESCAN(__VA_ARGS__)))
#define NDSAFE_DETAIL_RESCAN(...) __VA_ARGS__
