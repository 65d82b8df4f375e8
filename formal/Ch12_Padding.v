(** Chapter 12: the class 𝒯(D, W) contains all smaller networks too. Zero
    weights switch off a neuron, a head or a whole block. *)
From Coq Require Export FunctionalExtensionality.
From Lemmaformer Require Export Sums Ch12_Programs.

(** The network has at most D blocks, each with at most W neurons and at most H
    heads of size at most m. *)
Definition no_larger (H m D W : nat) (g : Transformer R) : Prop :=
  (length (blocks g) <= D)%nat /\
  forall B, In B (blocks g) ->
    (width (mlp B) <= W)%nat /\ (length (heads B) <= H)%nat /\
    forall h, In h (heads B) -> (size h <= m)%nat.
(** Every head of the network has equal scores. *)
Definition all_scores_equal (d : nat) (g : Transformer R) : Prop :=
  forall B h, In B (blocks g) -> In h (heads B) -> equal_scores d h.

(** * The padded weights *)

Definition only_below (n r : nat) (x : R) : R := if (r <? n)%nat then x else 0.
Definition filled {A} (n : nat) (empty : A) (l : list A) : list A :=
  l ++ repeat empty (n - length l).

Definition empty_head : Head R :=
  let zero _ _ := 0 in Build_Head R 0 zero zero zero zero.
Definition empty_block : Block R := {|
  heads := [];
  mlp := {| width := 0; W1 _ _ := 0; b1 _ := 0; W2 _ _ := 0; b2 _ := 0 |} |}.

Definition padded_layer (W : nat) (F : FeedForward R) : FeedForward R := {|
  width := W;
  W1 := W1 F;
  b1 := b1 F;
  W2 i r := only_below (width F) r (W2 F i r);
  b2 := b2 F |}.
Definition padded_head (m : nat) (h : Head R) : Head R := {|
  size := m;
  WK a i := only_below (size h) a (WK h a i);
  WQ a i := only_below (size h) a (WQ h a i);
  WV := WV h;
  WO i a := only_below (size h) a (WO h i a) |}.
Definition padded_block (H m W : nat) (B : Block R) : Block R := {|
  heads := map (padded_head m) (filled H empty_head (heads B));
  mlp := padded_layer W (mlp B) |}.
Definition padded_network (H m D W : nat) (g : Transformer R) := {|
  encoding := encoding g;
  blocks := map (padded_block H m W) (filled D empty_block (blocks g)) |}.

(** * They compute the same function *)

Lemma filled_length {A} n (empty : A) l :
  (length l <= n)%nat -> length (filled n empty l) = n.
Proof.
  unfold filled.
  rewrite app_length, repeat_length.
  lia.
Qed.

Lemma in_filled {A} n (empty : A) l x :
  In x (filled n empty l) -> In x l \/ x = empty.
Proof. intros [old|new%repeat_spec]%in_app_or; auto. Qed.

(** A sum whose terms are zero from number n on. *)
Lemma Sum_padded n N f g : (n <= N)%nat ->
  (forall r, f r = only_below n r (g r)) -> Sum N f = Sum n g.
Proof.
  unfold only_below.
  intros larger terms.
  induction larger as [|N larger IH].
  - apply Sum_ext.
    intros r Hr%Nat.ltb_lt.
    now rewrite terms, Hr.
  - rewrite Sum_S, IH, terms.
    apply Nat.ltb_ge in larger as ->.
    ring.
Qed.

Lemma padded_layer_acts d W F x : (width F <= W)%nat ->
  feed_forward d (padded_layer W F) x = feed_forward d F x.
Proof.
  intros larger.
  extensionality i.
  unfold feed_forward.
  do 2 f_equal.
  apply Sum_padded; [exact larger|].
  intros r.
  cbn [padded_layer W1 b1 W2].
  unfold only_below.
  destruct (_ <? _)%nat; ring.
Qed.

Lemma padded_heads_act d L H m Hs X :
  (forall h, In h Hs -> (size h <= m)%nat) ->
  attend d L (map (padded_head m) (filled H empty_head Hs)) X = attend d L Hs X.
Proof.
  intros larger.
  extensionality j.
  extensionality i.
  transitivity (attend d L (filled H empty_head Hs) X j i); unfold attend;
    f_equal.
  - rewrite sum_map.
    apply sum_ext.
    intros h member.
    assert (fits : (size h <= m)%nat).
    { apply in_filled in member as [old| ->]; [auto|cbn; lia]. }
    cbn [padded_head size WK WQ WV WO].
    apply Sum_padded; [exact fits|].
    intros a.
    unfold only_below at 1 4.
    destruct (a <? _)%nat; [|ring].
    f_equal.
    apply Sum_ext.
    intros k _.
    do 2 f_equal.
    extensionality l.
    apply Sum_padded; [exact fits|].
    intros b.
    unfold only_below.
    destruct (b <? _)%nat; [reflexivity|].
    apply Rmult_eq_0_compat_r, sum_zero.
    intros.
    ring.
  - unfold filled.
    rewrite sum_app, (sum_zero _ (repeat _ _)); [ring|].
    now intros h ->%repeat_spec.
Qed.

Lemma padded_network_acts d L H m D W g : no_larger H m D W g ->
  forward d L (padded_network H m D W g) = forward d L g.
Proof.
  intros [_ smaller].
  extensionality X.
  unfold forward.
  cbn [padded_network blocks encoding].
  unfold filled.
  generalize (fun j i => X j i + encoding g j i) (D - length (blocks g))%nat.
  assert (same : forall B Y, (width (mlp B) <= W)%nat ->
    (forall h, In h (heads B) -> (size h <= m)%nat) ->
    block d L Y (padded_block H m W B) = block d L Y B).
  { intros B Y narrow small.
    extensionality j.
    unfold block.
    cbn [padded_block heads mlp].
    now rewrite padded_layer_acts, padded_heads_act. }
  induction (blocks g) as [|B Bs IH]; intros Y n.
  - (* An empty block changes nothing. *)
    induction n as [|n IH]; [reflexivity|].
    cbn [app repeat map fold_left] in *.
    replace (block d L Y _) with Y; [exact IH|].
    rewrite same by (cbn; lia).
    extensionality j.
    extensionality i.
    unfold block, feed_forward, attend.
    cbn.
    ring.
  - cbn [app map fold_left].
    rewrite same by apply smaller, in_eq.
    apply IH.
    auto with datatypes.
Qed.

(** Padding reaches the class, and keeps the scores equal if they were. *)
Lemma padded_in_class d H m D W g : no_larger H m D W g ->
  let g' := padded_network H m D W g in
  transformers H m D W g' /\ (all_scores_equal d g -> all_scores_equal d g').
Proof.
  intros smaller.
  split.
  - destruct smaller as [shallow smaller].
    split; [cbn; now rewrite map_length, filled_length|].
    intros ? (B & <- & member%in_filled)%in_map_iff.
    repeat split.
    + cbn.
      rewrite map_length.
      apply filled_length.
      destruct member as [old| ->]; [now apply smaller|cbn; lia].
    + now intros ? (h & <- & _)%in_map_iff.
  - intros equal B' h' (B & <- & HB%in_filled)%in_map_iff.
    intros (h & <- & Hh%in_filled)%in_map_iff a i _ Hi.
    cbn [padded_head WK WQ].
    unfold only_below.
    destruct (Nat.ltb_spec a (size h)); [|easy].
    destruct Hh as [Hh| ->]; [|easy].
    destruct HB as [HB| ->]; [|easy].
    now apply (equal B).
Qed.

Theorem smaller_networks_belong d L H m D W g : no_larger H m D W g ->
  exists g', transformers H m D W g' /\ forward d L g' = forward d L g /\
    (all_scores_equal d g -> all_scores_equal d g').
Proof.
  intros smaller.
  exists (padded_network H m D W g).
  destruct (padded_in_class d H m D W g smaller) as [member equal].
  split; [exact member|].
  split; [now apply padded_network_acts | exact equal].
Qed.
