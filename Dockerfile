# The image for charts/drift. It holds no Terraform, which drift never starts.
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY charts charts
COPY cmd cmd
COPY internal internal
COPY terraform terraform
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /bootstrap ./cmd/bootstrap

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /bootstrap /usr/local/bin/bootstrap
ENTRYPOINT ["/usr/local/bin/bootstrap"]
