#!/usr/bin/env bash
# Runs `onsale dev --demo` with the given arguments, and the example storefront
# beside it. BIN is the folder that holds both programs.
set -u

bin=${BIN:-bin}
export SHOP_LISTEN=${SHOP_LISTEN:-127.0.0.1:8180}

# storefront passes dev's output on. It starts the shop once dev has said where
# its keys are, and stops it when the output ends, as it does however dev dies.
storefront() {
	trap '' INT
	while IFS= read -r line; do
		printf '%s\n' "$line"
		if [[ $line =~ ^Keys:\ +(.+)$ ]]; then
			(set -a && source "${BASH_REMATCH[1]}" && exec "$bin/storefront") </dev/null &
		fi
	done
	for shop in $(jobs -pr); do kill "$shop"; done
}

origins=http://$SHOP_LISTEN,http://localhost:${SHOP_LISTEN##*:}${ONSALE_CORS_ORIGINS:+,$ONSALE_CORS_ORIGINS}
exec > >(storefront)
exec "$bin/onsale" dev --demo --cors-origins "$origins" "$@"
