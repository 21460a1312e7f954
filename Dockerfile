# `teckel-graph serve`, for docker-compose.yml.
FROM python:3.12-slim
COPY pyproject.toml hatch_build.py README.md /source/
COPY cypher /source/cypher
COPY teckel_graph /source/teckel_graph
RUN pip install --no-cache-dir /source && useradd --create-home teckel
USER teckel
WORKDIR /home/teckel
EXPOSE 8787
CMD ["teckel-graph", "serve", "--host", "0.0.0.0"]
