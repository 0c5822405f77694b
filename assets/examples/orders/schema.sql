create table orders (
  id serial primary key,
  customer text not null,
  reference text not null unique,
  item text not null,
  count integer not null
);

insert into orders (customer, reference, item, count)
select 'ada', 'old-' || number, 'tea', 1 + number % 5 from generate_series(1, 1000) as number;

analyze orders;
