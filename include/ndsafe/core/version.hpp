#pragma once

// CMakeLists.txt reads the version from here.
#define NDSAFE_VERSION_MAJOR 0
#define NDSAFE_VERSION_MINOR 1
#define NDSAFE_VERSION_PATCH 0

/// The version as one number, for `#if`: 1.2.3 is 10203.
#define NDSAFE_VERSION (NDSAFE_VERSION_MAJOR * 10000 + NDSAFE_VERSION_MINOR * 100 + NDSAFE_VERSION_PATCH)
