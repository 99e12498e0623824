macro_rules! shapes {
    ($($name:ident)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name(String, Vec<u32>);
        impl $name {
            pub fn area(&self) -> u32 {
                self.1.iter().map(|side| side + 1).product()
            }
        }
    )*};
}
shapes!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z);
