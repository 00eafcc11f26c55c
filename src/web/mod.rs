//! Where the scripts in web/ call the program: `page` starts the viewer, and `worker` does its slow work.

mod page;
mod runtime;
mod worker;
