#!/bin/sh
# Installs those of the named programs that are missing: through Homebrew on
# macOS, apt on Debian and Ubuntu, and from conda-forge elsewhere.
#
#   scripts/install.sh postgres redis-server pgbouncer chromium valkey-server npm
set -eu

# internal/local/find.go looks in the same places.
if [ "$(id -u)" = 0 ]; then
	sudo='' conda_home=/opt/onsale
else
	sudo=sudo conda_home=$HOME/.local/share/onsale
fi

has() { command -v "$1" >/dev/null 2>&1; }

installed() {
	has "$1" && return
	for dir in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /usr/sbin /opt/homebrew/bin \
		/opt/homebrew/opt/*/bin /usr/local/opt/*/bin "$conda_home"/*/bin; do
		[ -x "$dir/$1" ] && return
	done
	[ "$1" = chromium ] && { has chromium-browser || has google-chrome || [ -d "/Applications/Google Chrome.app" ]; }
}

with_brew() {
	case $1 in
	postgres) brew install postgresql@17 ;;
	redis-server) brew install redis ;;
	# Valkey's formula also has a redis-server, so it cannot be linked beside Redis.
	valkey-server) brew install --skip-link valkey ;;
	chromium) brew install --cask google-chrome ;;
	npm) brew install node ;;
	*) brew install "$1" ;;
	esac
}

with_conda() {
	case $1 in
	postgres) package=postgresql ;;
	*) package=$1 ;;
	esac
	micromamba create --yes --quiet --prefix "$conda_home/$package" --channel conda-forge "$package"
}

apt_updated=false
with_apt() {
	case $1 in
	postgres) package=postgresql service=postgresql ;;
	redis-server | valkey-server | pgbouncer) package=$1 service=$1 ;;
	*) package=$1 service='' ;;
	esac
	$apt_updated || $sudo apt-get update -qq
	apt_updated=true
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$package"

	# Debian starts what it installs, but onsale runs private copies.
	[ -n "$service" ] || return 0
	if [ -d /run/systemd/system ]; then
		$sudo systemctl disable --now "$service"
	elif [ -x "/etc/init.d/$service" ]; then
		$sudo "/etc/init.d/$service" stop || true # it may never have started
	fi
}

can_apt() {
	has apt-get || return
	[ -z "$sudo" ] && return
	has sudo && { sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }
}

for program; do
	installed "$program" && continue
	echo "Installing $program" >&2
	if [ "$(uname)" = Darwin ] && has brew; then
		with_brew "$program"
	elif [ "$program" = valkey-server ] && has micromamba; then
		with_conda "$program" # Debian 12 has no Valkey
	elif can_apt; then
		with_apt "$program"
	elif has micromamba; then
		with_conda "$program"
	else
		echo "Cannot install $program: that takes apt with sudo, Homebrew or micromamba." >&2
		echo "Install it yourself, put it on PATH and try again." >&2
		exit 1
	fi
done
