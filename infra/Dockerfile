# From the repository's root: docker build -f infra/Dockerfile -t turnpike .
ARG BUILD_IMAGE=node:24-slim
ARG RUN_IMAGE=node:24-slim

FROM $BUILD_IMAGE AS build
WORKDIR /src
COPY . .
RUN npm run bundle

FROM $RUN_IMAGE
COPY --from=build /src/dist /app
# A new volume takes its owner from the folder that it is mounted on.
RUN mkdir /workspaces && chown 1000:1000 /workspaces
ENV NODE_ENV=production
# A number, so that Kubernetes can check runAsNonRoot.
USER 1000:1000
EXPOSE 7400 7401
ENTRYPOINT ["node", "/app/turnpike.mjs"]
CMD ["--help"]
