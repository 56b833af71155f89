// Linked into the static Linux executable, and into nothing else.
//
// To look up a name, glibc loads the modules that /etc/nsswitch.conf lists, such as `myhostname` or `mdns4_minimal`.
// Each brings the machine's own C library into the process, which is safe only if that is the version that was linked.
// So this executable keeps to the two sources that are built in.

#include <nss.h>

#if !__GLIBC_PREREQ(2, 34)
#error "A static executable needs glibc 2.34 or newer, which has the files and dns sources built in."
#endif

__attribute__((constructor)) static void keep_to_built_in_sources(void) {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
}
