# shellcheck shell=bash
# Sourced. Makes the go command fetch our modules from a clone on this machine.

module_root=github.com/trace/trace

# use_local_modules CLONE CACHE
# The module cache is a throwaway one, so that tags which are never pushed are not remembered.
use_local_modules() {
	GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
	GOFLAGS="$(go env GOFLAGS) -modcacherw"
	export GOPROXY GOFLAGS GOMODCACHE=$2 GOWORK=off GOPRIVATE=$module_root GIT_ALLOW_PROTOCOL=file
	export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$1.insteadOf" GIT_CONFIG_VALUE_0="https://$module_root"
}
