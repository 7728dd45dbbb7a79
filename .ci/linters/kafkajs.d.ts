// Only "make incidents" installs KafkaJS, so members.js declares the types of what it is given.
declare module "kafkajs";
