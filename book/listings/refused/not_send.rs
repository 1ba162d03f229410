// error[E0277]
// ANCHOR: all
fn main() {
    let menu = std::rc::Rc::new("tea, cake");
    let for_waiter = menu.clone();
    std::thread::spawn(move || println!("{for_waiter}"));
}
// ANCHOR_END: all
