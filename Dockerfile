FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /onsale ./cmd/onsale

# Alpine brings the CA certificates for webhooks and the wget for the health check.
FROM alpine:3.22
COPY --from=build /onsale /usr/local/bin/onsale
USER 65534:65534
ENV ONSALE_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s \
    CMD wget -q -O /dev/null "http://127.0.0.1:${ONSALE_LISTEN##*:}/readyz"
ENTRYPOINT ["onsale"]
CMD ["serve"]
