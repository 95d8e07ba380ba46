//! Single values that an adapter keeps, such as its place in a mailbox.

use super::database::Connection;

pub async fn get(database: &mut Connection, name: &str) -> sqlx::Result<Option<String>> {
    sqlx::query_scalar("SELECT value FROM bookmarks WHERE name = ?").bind(name).fetch_optional(database).await
}

pub async fn set(database: &mut Connection, name: &str, value: &str) -> sqlx::Result<()> {
    sqlx::query("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)")
        .bind(name)
        .bind(value)
        .execute(database)
        .await
        .map(drop)
}
