//! The size of a lopsided tree of folders. Nobody divides it evenly: idle workers steal.

use std::error::Error;

use poollab_stealing::{ForkHandle, Pool, scope};

struct Folder {
    bytes: u64,
    children: Vec<Folder>,
}

// ANCHOR: walk
fn total_bytes(folder: &Folder) -> u64 {
    scope(|scope| {
        // Collected first: joining each as it was forked would walk them one at a time.
        let forks: Vec<_> = (folder.children.iter())
            .map(|child| scope.fork(|| total_bytes(child)))
            .collect();
        folder.bytes + forks.into_iter().map(ForkHandle::join).sum::<u64>()
    })
}
// ANCHOR_END: walk

/// 2 to the power of `rank` folders. Each child is as large as all before it, and one more.
fn grow(rank: u32) -> Folder {
    Folder {
        bytes: 1_000,
        children: (0..rank).map(grow).collect(),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (pool, root) = (Pool::builder().build()?, grow(16));
    let bytes = pool.install(|| total_bytes(&root));
    assert_eq!(bytes, 65_536_000);
    println!("{bytes} bytes, after {} steals", pool.steals());
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Box<dyn Error>> {
    main()
}
