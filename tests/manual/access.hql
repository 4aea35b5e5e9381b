CREATE TABLE orders (id INT, region STRING, card STRING);
CREATE DATABASE admin_db;
CREATE TABLE admin_db.regions (name STRING, region STRING);
CREATE ROLE loaders;
