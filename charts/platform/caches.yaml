# The catalog has no cache, on purpose. The admission rules and bootstrap say why to whoever asks for one by these names.
names: [redis, valkey, memcached, elasticache]
why: caches stay out until their login can be tried on AWS, so run one in the environment's namespace
