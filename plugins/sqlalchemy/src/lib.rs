//! Rules that upgrade code from SQLAlchemy 1.3 and 1.4 to 2, and to Flask-SQLAlchemy 3.

mod objects;
mod transactions;

mod rules {
    pub mod autocommit;
    pub mod bound_metadata;
    pub mod changed_api;
    pub mod execute;
    pub mod flask_api;
    pub mod mapping;
    pub mod rows;
    pub mod statements;
    pub mod url;
}

recoat_sdk::plugin! {
    name: "sqlalchemy",
    rules: [
        rules::autocommit,
        rules::bound_metadata,
        rules::changed_api,
        rules::execute,
        rules::flask_api,
        rules::mapping,
        rules::rows,
        rules::statements,
        rules::url,
    ],
    languages: &["python"],
    libraries: &[("SQLAlchemy", "sqlalchemy"), ("Flask-SQLAlchemy", "flask_sqlalchemy")],
    guide: include_str!("../guide.md"),
    survey: Some(|file| recoat_table_engine::survey(&[&rules::changed_api::TABLE, &rules::flask_api::TABLE], file)),
}
